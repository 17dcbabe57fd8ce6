import { LoaderCircle } from "lucide-react";
import { type ReactNode, use, useEffect } from "react";
import { ConnectionContext } from "../api/connection.tsx";
import { useOpenActions } from "../api/open-actions.ts";
import { useToast } from "../ui/toast.tsx";
import { useWords } from "../words/words.tsx";

/** A row of its own above the page, so that it covers no control. */
export function Reconnecting(): ReactNode {
  const toast = useToast();
  const { dropped, reconnections } = use(ConnectionContext);
  // Whatever failed while the connection was down is old news once it is back.
  useEffect(() => (dropped ? () => toast(null) : undefined), [dropped, toast]);
  return (
    <div role="status">
      <Banner key={reconnections} dropped={dropped} />
    </div>
  );
}

function Banner({ dropped }: { dropped: boolean }): ReactNode {
  const words = useWords().common;
  const { hasUnconfirmed } = useOpenActions();
  if (!dropped) return null;
  return (
    <p className="banner">
      <LoaderCircle className="spin" /> {words.reconnecting} {hasUnconfirmed && words.unconfirmed}
    </p>
  );
}
