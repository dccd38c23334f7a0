/** Chat messages, with a reply's reasoning and tool calls. All of it is shown as plain text. */

import type { Message } from "../../api/generated/kernel";
import { Verbatim } from "../../ui/Code";

interface Block {
  name: string;
  text: string;
}

/** The kernel leaves a message's empty fields out. */
type Sent = { role: string } & Pick<Message, "content"> & Partial<Omit<Message, "role">>;

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** Providers put it under names of their own, as text or in a list of parts. */
function reasoningOf({ provider_fields = {} }: Sent): string {
  const texts = Object.entries(provider_fields)
    .filter(([name]) => /^(reasoning|thinking)/.test(name))
    .map(([, value]) => (Array.isArray(value) ? value : [value]))
    .map((parts) => parts.map((part) => part?.text ?? part?.thinking ?? part?.summary ?? part))
    .map((parts) => parts.filter((part) => typeof part === "string").join("\n"));
  return texts.find((text) => text.trim()) ?? "";
}

/** An argument a line, so that code is read without JSON's escapes. What does not parse is shown as it came. */
function argumentsOf(given: unknown): string {
  try {
    const parsed = typeof given === "string" ? JSON.parse(given) : given;
    if (typeof parsed === "object" && !Array.isArray(parsed))
      return Object.entries(parsed)
        .map(([name, value]) => `${name}:${asText(value).includes("\n") ? "\n" : " "}${asText(value)}`)
        .join("\n");
  } catch {}
  return asText(given ?? "");
}

/** Each result is put right after its call. */
export function blocksOf(messages: Sent[]): Block[] {
  const unplaced = [...messages];
  const blocks: Block[] = [];
  for (let message; (message = unplaced.shift());) {
    const { role, content, tool_calls = [] } = message;
    const reasoning = reasoningOf(message);
    if (reasoning) blocks.push({ name: "Reasoning", text: reasoning });
    if (content.trim() || !tool_calls.length)
      blocks.push({ name: role.charAt(0).toUpperCase() + role.slice(1), text: content });
    for (const call of tool_calls) {
      const { name, arguments: given } = Object(call.function);
      blocks.push({ name: `Call: ${asText(name ?? "")}`, text: argumentsOf(given) });
      const place = unplaced.findIndex(({ tool_call_id }) => tool_call_id === call.id);
      if (place >= 0) blocks.push({ name: "Result", text: unplaced.splice(place, 1)[0]!.content });
    }
  }
  return blocks;
}

export function Messages({ of }: { of: Sent[] }) {
  return blocksOf(of).map(({ name, text }, place) => (
    <div key={place} className={`message ${name === "Reasoning" ? "reasoning" : ""}`}>
      <small className="muted">{name}</small>
      {text ? <Verbatim label={name} text={text} /> : <p className="muted">Empty.</p>}
    </div>
  ));
}
