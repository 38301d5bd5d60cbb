import { eachFunction } from "../capture.ts";
import * as pottery from "./project/pottery.ts";

await eachFunction(pottery);
