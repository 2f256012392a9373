// Shows all that an approval would send, as labelled rows of plain text.
const LONG_CHARACTERS = 300;
const LONG_LINES = 8;

export function Payload({ values }: { values: object }) {
  return (
    <dl className="pl-payload">
      {Object.entries(values).map(([key, value]) => {
        const label = Array.isArray(values) ? String(Number(key) + 1) : key;
        const nested = typeof value === "object" && value !== null && Object.keys(value).length > 0;
        return (
          <div key={key} data-nested={nested}>
            <dt dir="auto">{label}</dt>
            <dd>{nested ? <Payload values={value} /> : <Value label={label} value={value} />}</dd>
          </div>
        );
      })}
    </dl>
  );
}

function Value({ label, value }: { label: string; value: unknown }) {
  // Without its quotes, blank text would look like a row that failed to load.
  const text = typeof value === "string" && value.trim() ? value : JSON.stringify(value);
  const long = text.length > LONG_CHARACTERS || text.split("\n").length > LONG_LINES;
  // Each long value scrolls by itself, so that it cannot push a later row out of sight.
  const scrolling = long && { role: "group", "aria-label": label, tabIndex: 0, "data-long": true };
  return (
    <div className="pl-plain" dir="auto" {...scrolling}>
      {text}
    </div>
  );
}
