import { Highlight, type PrismTheme } from "prism-react-renderer";
import { memo, useState } from "react";
import { number } from "../scene/format";
import { Button } from "./widgets";

const LINES_AT_ONCE = 1500;
const LONGEST_COLOURED = 100_000;

const LANGUAGES = new Map(
  Object.entries({ py: "python", mjs: "js", cjs: "js", rs: "rust", h: "c", cc: "cpp", hpp: "cpp", kt: "kotlin" }),
);

export function languageOf(path: string): string {
  const suffix = path.split(".").pop()!.toLowerCase();
  return (
    LANGUAGES.get(suffix) ??
    (/^(jsx?|tsx?|go|c|cpp|json|ya?ml|md|css|html|xml|sql|swift)$/.test(suffix) ? suffix : "plain")
  );
}

/** The colours are in code.css, which diffs share. */
const UNSTYLED: PrismTheme = { plain: {}, styles: [] };

export const Code = memo(function Code({ path, text }: { path: string; text: string }) {
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const lines = text.replace(/\n$/, "").split("\n");
  const code = lines.slice(0, shown).join("\n");
  return (
    <>
      <Highlight code={code} language={code.length > LONGEST_COLOURED ? "plain" : languageOf(path)} theme={UNSTYLED}>
        {({ tokens, getTokenProps }) => (
          <pre className="code numbered" tabIndex={0} role="group" aria-label={path}>
            {tokens.map((line, row) => (
              <div key={row}>
                {line.map((token, column) => (
                  <span key={column} {...getTokenProps({ token })} />
                ))}
              </div>
            ))}
          </pre>
        )}
      </Highlight>
      {lines.length > shown && (
        <Button onClick={() => setShown(shown + LINES_AT_ONCE)}>Show more of its {number(lines.length)} lines</Button>
      )}
    </>
  );
});

/** Text exactly as it was written. */
export function Verbatim({ label, text }: { label: string; text: string }) {
  return (
    <pre className="code wrapped" tabIndex={0} role="group" aria-label={label}>
      {text}
    </pre>
  );
}
