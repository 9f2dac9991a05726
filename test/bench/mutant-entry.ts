// What is bundled with each mutant, so that a search runs on the changed model.

export { Campaign } from "../../search/campaign.ts";
export { explore } from "../../search/explore.ts";
export { generatedSpace } from "../../search/space.ts";
