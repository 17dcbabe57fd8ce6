import { Archive, ArchiveRestore, Ellipsis, Pencil, Trash2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/use-action.ts";
import { clearDraft } from "../chat/drafts.ts";
import { dequeueAll } from "../chat/outbox.ts";
import type { OpenThreadFragment } from "../generated/graphql.ts";
import { replacePage } from "../shell/dialog-history.ts";
import { HOME } from "../shell/route.ts";
import { IconButton } from "../ui/controls.tsx";
import { Confirm } from "../ui/dialogs.tsx";
import { useWords } from "../words/words.tsx";
import { DELETE_THREAD, UPDATE_THREAD } from "./operations.ts";
import { EditThreadDialog } from "./thread-dialog.tsx";

export function ThreadMenu({ thread }: { thread: OpenThreadFragment }): ReactNode {
  const words = useWords().thread;
  const [update] = useAction(UPDATE_THREAD);
  const [remove] = useAction(DELETE_THREAD);
  const [trigger, setTrigger] = useState<HTMLElement | null>(null);
  const [dialog, setDialog] = useState<"edit" | "delete" | null>(null);
  const { id, archived } = thread;
  const close = (): void => setDialog(null);
  const removeAndLeave = async (): Promise<object | null> => {
    const removed = await remove({ id });
    if (!removed) return null;
    clearDraft(id);
    dequeueAll(id);
    replacePage(HOME);
    return removed;
  };
  return (
    <>
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger asChild>
          <IconButton ref={setTrigger} icon={Ellipsis} label={words.actions} />
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="menu" align="end" sideOffset={6}>
            <DropdownMenu.Item onSelect={() => setDialog("edit")}>
              <Pencil /> {words.edit}
            </DropdownMenu.Item>
            <DropdownMenu.Item onSelect={() => update({ id, archived: !archived })}>
              {archived ? <ArchiveRestore /> : <Archive />} {archived ? words.restore : words.archive}
            </DropdownMenu.Item>
            <DropdownMenu.Separator />
            <DropdownMenu.Item className="danger" onSelect={() => setDialog("delete")}>
              <Trash2 /> {words.remove}
            </DropdownMenu.Item>
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      {dialog === "edit" && <EditThreadDialog thread={thread} opener={trigger} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          title={words.removeTitle}
          action={words.remove}
          opener={trigger}
          onConfirm={removeAndLeave}
          onClose={close}
        >
          {words.removeHint(thread.title)}
        </Confirm>
      )}
    </>
  );
}
