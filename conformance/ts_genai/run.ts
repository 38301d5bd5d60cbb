import { eachFunction } from "../capture.ts";
import * as campsite from "./project/campsite.ts";

await eachFunction(campsite);
