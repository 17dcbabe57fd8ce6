import { describeHomeserver } from "../channels/matrix/homeserver-cases.ts";
import { startSynapse } from "./synapse.ts";

describeHomeserver(startSynapse);
