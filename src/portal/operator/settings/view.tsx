import type { ReactNode } from "react";
import { useRead } from "../use-read.ts";
import { Assistants } from "./assistants.tsx";
import { Channels } from "./channels.tsx";
import { Gateways } from "./gateways.tsx";
import { SETTINGS } from "./operations.ts";
import { Webhooks } from "./webhooks.tsx";

export function SettingsView(): ReactNode {
  const read = useRead(SETTINGS, {});
  return (
    <>
      <Channels read={read} />
      <Assistants />
      <Gateways read={read} />
      <Webhooks read={read} />
    </>
  );
}
