// Parses the diagram on stdin with Mermaid's own parser, and prints its type.
import { readFileSync } from "node:fs";
import mermaid from "mermaid";

console.log((await mermaid.parse(readFileSync(0, "utf8"))).diagramType);
