import { ArrowUp, Pencil, Reply, Square, X } from "lucide-react";
import { type ReactNode, type SubmitEvent, useEffect, useRef, useState } from "react";
import { StoredMap, useStored } from "../session/stored.ts";
import { isLinked, useChannelNames, usePushChannels } from "../shell/person.ts";
import { IconButton } from "../ui/controls.tsx";
import { FileButton, FileView, takePastedFiles } from "../ui/files.tsx";
import { useDroppedFiles } from "../ui/use-dropped-files.ts";
import { useWords } from "../words/words.tsx";
import type { Phone, PhoneChat, PhoneFile, PhoneMessage } from "./phone-state.tsx";
import { RichText } from "./rich-text.tsx";

/** Providers never say that typing has stopped, or that a preview has. Their apps let both lapse. */
const TYPING_MS = 5000;
const PREVIEW_MS = 30_000;

/** By holder and channel. */
const drafts = new StoredMap<string>("phoneDraft");

export function ChatScreen({ phone, chat }: { phone: Phone; chat: PhoneChat }): ReactNode {
  const { phone: words, chat: chatWords } = useWords();
  const { channel } = chat;
  const { label } = useChannelNames()(channel);
  const linked = usePushChannels().some((setting) => setting.channel.id === channel && isLinked(setting));
  const draftKey = `${phone.holderId} ${channel}`;
  const draft = useStored(drafts, draftKey) ?? "";
  // One of the assistant's messages is chosen to be quoted, and one of the person's own to be edited.
  const [chosen, setChosen] = useState<PhoneMessage | null>(null);
  const isEditing = chosen?.author === "person";
  const [lapsed, setLapsed] = useState<PhoneChat | null>(null);
  const isTyping = chat.typing && lapsed !== chat;
  const input = useRef<HTMLInputElement>(null);
  const screen = useRef<HTMLDivElement>(null);
  const log = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const timer = setTimeout(() => setLapsed(chat), chat.preview ? PREVIEW_MS : TYPING_MS);
    return () => clearTimeout(timer);
  }, [chat]);

  const choose = (message: PhoneMessage | null): void => {
    setChosen(message);
    if (message?.author === "person") drafts.set(draftKey, message.text || null);
    else if (isEditing) drafts.set(draftKey, null);
    input.current?.focus();
  };
  /** What is typed goes with files as their caption. */
  const send = async (files?: File[]): Promise<void> => {
    drafts.set(draftKey, null);
    setChosen(null);
    log.current?.scrollTo({ top: 0 });
    const about = isEditing ? { editing: files ? undefined : chosen.id } : { quoting: chosen?.id };
    if (await phone.write(channel, { text: draft, files, ...about })) return;
    drafts.set(draftKey, draft + (drafts.get(draftKey) ?? ""));
    setChosen(chosen);
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    void send();
  };

  const isDragging = useDroppedFiles(send, screen);

  return (
    <div ref={screen} className="handset-chat" data-drop-zone>
      {isDragging && <p className="drop-hint">{words.drop}</p>}
      <div className="handset-header">
        <div>
          <h3>{label}</h3>
          <p>{isTyping ? words.typing : chatWords.assistant}</p>
        </div>
        <span className="handset-badge">{words.badge}</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <div ref={log} className="handset-log" role="log" aria-label={words.chat(label)} tabIndex={0}>
        {chat.messages.length === 0 && (
          <p className="handset-empty">{(linked || !phone.isOwn ? words.empty : words.notLinked)(label)}</p>
        )}
        <ul className="handset-messages">
          {chat.messages.map((message) => (
            <li key={message.id} data-author={message.author}>
              <Bubble
                message={message}
                onPress={(buttonId) => phone.write(channel, { quoting: message.id, buttonId })}
              />
              {message.author === "assistant" && (
                <IconButton icon={Reply} label={words.quote} onClick={() => choose(message)} />
              )}
              {message.author === "person" && chat.canEdit && (
                <IconButton icon={Pencil} label={words.edit} onClick={() => choose(message)} />
              )}
            </li>
          ))}
          {isTyping && chat.preview && (
            <li data-author="assistant" aria-label={words.preview}>
              <p className="handset-bubble handset-preview" dir="auto">
                {chat.preview}
              </p>
              <IconButton icon={Square} label={words.stop} onClick={() => phone.write(channel, { stop: true })} />
            </li>
          )}
        </ul>
      </div>
      {chosen && (
        <div className="handset-quote">
          <q>{chosen.text}</q>
          <IconButton icon={X} label={isEditing ? words.cancelEdit : words.unquote} onClick={() => choose(null)} />
        </div>
      )}
      <form className="handset-composer" onSubmit={submit}>
        <FileButton label={words.attach} onFiles={send} />
        <input
          ref={input}
          dir="auto"
          autoComplete="off"
          aria-label={words.compose(label)}
          placeholder={words.compose(label)}
          value={draft}
          onPaste={(event) => takePastedFiles(event, send)}
          onChange={({ target }) => drafts.set(draftKey, target.value || null)}
        />
        <IconButton type="submit" className="send" icon={ArrowUp} label={words.send} disabled={!draft.trim()} />
      </form>
    </div>
  );
}

function lookOf({ shownAs, contentType }: PhoneFile): "image" | "audio" | "video" | "file" {
  if (shownAs === "image") return "image";
  if (contentType.startsWith("video/")) return "video";
  return shownAs === "voice" || contentType.startsWith("audio/") ? "audio" : "file";
}

function Bubble({ message, onPress }: { message: PhoneMessage; onPress: (buttonId: string) => void }): ReactNode {
  const words = useWords().chat;
  return (
    <div className="handset-bubble">
      {message.quoted && <q dir="auto">{message.quoted}</q>}
      {message.files.map((file) => (
        <FileView key={file.url} file={file} look={lookOf(file)} />
      ))}
      <div className="handset-text" dir="auto">
        <RichText html={message.html} />
      </div>
      {message.edited && <small>{words.edited}</small>}
      {message.buttons.map(({ id, label }) => (
        <button
          key={id}
          type="button"
          className="handset-button"
          dir="auto"
          onClick={({ detail: clicks }) => clicks <= 1 && onPress(id)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
