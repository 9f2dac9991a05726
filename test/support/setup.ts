// Runs before each file. Files share the built code, but each gets its own copy of the tests' helpers, with their hooks.

import { vi } from "vitest";

vi.resetModules();
