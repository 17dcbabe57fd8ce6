import type { ReactNode } from "react";

const WIDTH_PX = 96;

/** By the file's id. Null for a picture that the browser cannot decode. They last until the page is reloaded. */
const thumbnails = new Map<string, Promise<ImageBitmap | null>>();

export function keepThumbnail(id: string, file: File): void {
  if (!file.type.startsWith("image/")) return;
  thumbnails.set(
    id,
    createImageBitmap(file, { resizeWidth: WIDTH_PX, resizeQuality: "medium" }).catch(() => null),
  );
}

/** A canvas, since the page's policy lets an image come only from the server. */
export function Thumbnail({ id }: { id: string }): ReactNode {
  const thumbnail = thumbnails.get(id);
  const draw = async (canvas: HTMLCanvasElement | null): Promise<void> => {
    const bitmap = await thumbnail;
    if (!canvas || !bitmap) return;
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height, hidden: false });
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  };
  return thumbnail && <canvas ref={(canvas) => void draw(canvas)} className="thumbnail" hidden />;
}
