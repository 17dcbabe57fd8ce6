import { startMatrixSandbox } from "../../../src/channels/matrix/sandbox/index.ts";
import { describeHomeserver } from "./homeserver-cases.ts";

// `npm run test:matrix` runs the same cases against the real Synapse.
describeHomeserver(({ isLimited }) => startMatrixSandbox(isLimited ? { perSecond: 0.2, burst: 10 } : undefined));
