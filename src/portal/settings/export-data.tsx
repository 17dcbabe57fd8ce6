import { Download, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { currentToken } from "../session/session.ts";
import { saveFile } from "../ui/save-file.ts";
import { useToast } from "../ui/toast.tsx";
import { useSubmit } from "../ui/use-submit.ts";
import { useWords } from "../words/words.tsx";

export function ExportData(): ReactNode {
  const words = useWords().account;
  const toast = useToast();
  const [submit, busy] = useSubmit(() => downloadArchive().catch(() => toast(words.exportFailed)));
  return (
    <form className="account" onSubmit={submit}>
      <p className="muted">{words.exportHint}</p>
      <button type="submit" className="button" aria-busy={busy}>
        {busy ? <LoaderCircle className="spin" /> : <Download />} {words.export}
      </button>
    </form>
  );
}

/** A plain link cannot carry the token. An archive that breaks off is not saved. */
async function downloadArchive(): Promise<void> {
  const response = await fetch("export", { headers: { authorization: `Bearer ${currentToken()}` } });
  if (!response.ok) throw new Error(`The export answered ${response.status}.`);
  saveFile(await response.blob(), "threadcast-export.zip");
}
