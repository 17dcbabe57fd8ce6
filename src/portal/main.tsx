import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { startPage } from "./session/start.ts";
import { App } from "./shell/app.tsx";
import { rescueLostFocus } from "./ui/focus.ts";
import { lastLanguage } from "./words/speaking.tsx";
import { LanguageContext } from "./words/words.tsx";
import "./styles/index.css";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");

rescueLostFocus();
createRoot(root).render(
  <StrictMode>
    <LanguageContext value={lastLanguage()}>
      <App started={startPage()} />
    </LanguageContext>
  </StrictMode>,
);
