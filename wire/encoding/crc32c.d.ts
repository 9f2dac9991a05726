declare module "crc-32/crc32c.js" {
  export { default } from "crc-32";
}
