import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries";
import { App, Replay } from "./app/App";
import "./app/styles.css";
import { openExport } from "./scene/exported";
import { ignoreDoubleClicks } from "./ui/doubleClicks";

ignoreDoubleClicks();

const exported = await openExport();

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>{exported ? <Replay source={exported} /> : <App />}</QueryClientProvider>,
);
