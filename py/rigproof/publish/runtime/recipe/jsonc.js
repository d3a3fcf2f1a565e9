export { createScanner, findNodeAtLocation, getLocation, getNodeValue, parse, parseTree } from "jsonc-parser";
