import { FileIcon, Paperclip } from "lucide-react";
import { type ClipboardEvent, type ReactNode, useRef, useState } from "react";
import { useLanguage } from "../words/words.tsx";
import { IconButton } from "./controls.tsx";

const IMAGE_HEIGHT_MAX_PX = 320;

interface ShownFile {
  readonly name: string;
  readonly size?: number | null;
  /** Known sizes keep the page from moving when an image loads. */
  readonly width?: number | null;
  readonly height?: number | null;
  readonly url: string;
}

interface Props {
  readonly file: ShownFile;
  readonly look: "image" | "audio" | "video" | "file";
}

/** An image or a player where the browser can decode the file, and otherwise a download. */
export function FileView({ file, look }: Props): ReactNode {
  // An address is renewed before it expires. A player that took the new one at once would start from the beginning.
  const [src, setSrc] = useState(file.url);
  const [isUndecodable, setUndecodable] = useState(false);
  const onError = (): void => (src === file.url ? setUndecodable(true) : setSrc(file.url));
  const download = (
    <a className="file" href={file.url} download={file.name}>
      <FileLabel name={file.name} size={file.size} />
    </a>
  );
  if (look === "file" || isUndecodable) return download;
  if (look === "image") {
    return (
      <a className="picture" href={file.url} target="_blank" rel="noreferrer">
        <img src={src} alt={file.name} {...scaled(file)} loading="lazy" onError={onError} />
      </a>
    );
  }
  const Player = look;
  return (
    <div className="player">
      <Player controls preload="metadata" src={src} aria-label={file.name} onError={onError} />
      {download}
    </div>
  );
}

function scaled({ width, height }: ShownFile): { width?: number; height?: number } {
  if (!width || !height) return {};
  const scale = Math.min(1, IMAGE_HEIGHT_MAX_PX / height);
  return { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
}

export function FileLabel({ name, size }: Pick<ShownFile, "name" | "size">): ReactNode {
  const language = useLanguage();
  return (
    <>
      <FileIcon />
      <bdi className="file-name">{name}</bdi>
      {size != null && <span className="file-size">{spellSize(size, language)}</span>}
    </>
  );
}

export function spellSize(bytes: number, language: string): string {
  const [count, unit] =
    bytes < 1e6
      ? [Math.ceil(bytes / 1e3), "kilobyte"]
      : bytes < 1e9
        ? [bytes / 1e6, "megabyte"]
        : [bytes / 1e9, "gigabyte"];
  return count.toLocaleString(language, { style: "unit", unit, maximumFractionDigits: 1 }).replace(" ", "\u00a0");
}

export function takePastedFiles(event: ClipboardEvent, onFiles: (files: File[]) => void): void {
  const { files, types } = event.clipboardData;
  // Cells from a spreadsheet come as text and as a picture of it. The text is what was meant.
  if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  onFiles([...files]);
}

export function FileButton({ label, onFiles }: { label: string; onFiles: (files: File[]) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label={label} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          target.value = ""; // Otherwise choosing the same file again would be no change.
        }}
      />
    </>
  );
}
