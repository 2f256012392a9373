// The chat's icons. They are decoration: whatever uses one also says it in words.
const RING = "M10 3a7 7 0 1 0 0 14a7 7 0 0 0 0-14";

const PATHS = {
  pending: RING,
  running: "M10 3a7 7 0 1 1-7 7",
  current: `${RING}M10 8.4a1.6 1.6 0 1 0 0 3.2a1.6 1.6 0 0 0 0-3.2`,
  waiting: `${RING}M8.4 7.6v4.8m3.2-4.8v4.8`,
  tick: "M4.5 10.5l3.5 3.5 7.5-8",
  box: "M5 5h10v10H5z",
  dash: "M6 10h8",
  chevron: "M5.5 8l4.5 4.5L14.5 8",
  done: `${RING}M7 10.2l2.1 2.1 3.9-4.4`,
  failed: `${RING}M7.8 7.8l4.4 4.4m0-4.4l-4.4 4.4`,
  skipped: `${RING}M7 10h6`,
  alert: `${RING}M10 6.6v3.9m0 2.8v.1`,
  clock: `${RING}M10 6.5V10l2.3 1.5`,
  up: "M10 16V4m-5 5l5-5 5 5",
  down: "M10 4v12m-5-5l5 5 5-5",
  stop: "M6 6h8v8H6z",
  plus: "M10 4v12M4 10h12",
  close: "M5.5 5.5l9 9m0-9l-9 9",
  workflow: "M3 3h5.5v5.5H3zM11.5 11.5H17V17h-5.5zM5.75 8.5v3.75a2 2 0 0 0 2 2h3.75",
  play: "M6.5 4.5v11l9-5.5z",
  onward: "M4 4v9l7-4.5zM15 8v8m-2.5-2.5L15 16l2.5-2.5",
  restart: "M4 10a6 6 0 1 0 2-4.5L4 7.5m0-4v4h4",
  bin: "M4 6h12M8 6V4h4v2M5.5 6l.7 10h7.6l.7-10",
  pencil: "M4 16l.7-3.3 8.8-8.8 2.6 2.6-8.8 8.8z",
  file: "M5 3h6l4 4v10H5zM11 3v4h4",
  notebook: "M5 3h11v14H5zM3 7h4M3 13h4M10 7h3",
  chat: "M5 3.5h10a2 2 0 0 1 2 2v6.5a2 2 0 0 1-2 2H9.5L6 17v-3H5a2 2 0 0 1-2-2V5.5a2 2 0 0 1 2-2",
  loom: "M7 3v7m0 6v1m6-14v1m0 6v7M3 7h1m6 0h7M3 13h7m6 0h1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="pl-icon" data-icon={name} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
