// Loaded before a command. As that exits, this writes what it used to file descriptor 3.
process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));
