// Clears what an earlier pack compiled, and brings the licence in.
import { copyFileSync, rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
copyFileSync("../../LICENSE", "LICENSE");
