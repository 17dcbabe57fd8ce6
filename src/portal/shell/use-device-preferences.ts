import { useEffect, useState } from "react";
import { useClient } from "urql";
import { INIT_PREFERENCES } from "../settings/operations.ts";
import { DEVICE_LOCALE } from "../words/speaking.tsx";
import { DEVICE_ZONE } from "./time-zone.ts";

/** Offers this browser's language and time zone for a person who has none. True once the server has had its say. */
export function useDevicePreferences(): boolean {
  const client = useClient();
  const [isDone, setDone] = useState(false);
  useEffect(() => {
    if (isDone) return;
    const input = { locale: DEVICE_LOCALE, timeZone: DEVICE_ZONE };
    void client.mutation(INIT_PREFERENCES, { input }).then(() => setDone(true));
  }, [client, isDone]);
  return isDone;
}
