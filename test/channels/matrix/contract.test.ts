import { matrix } from "../../../src/channels/matrix/index.ts";
import { startMatrixSandbox } from "../../../src/channels/matrix/sandbox/index.ts";
import { describeChannelContract } from "../contract.ts";
import { PAYLOADS } from "./payloads.ts";

describeChannelContract(matrix, startMatrixSandbox, { payloads: PAYLOADS, marksForwards: false });
