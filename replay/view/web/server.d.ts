// The server's replies. The Go type of each name says what its members mean. Go gives null for an empty list.

type List<T> = T[] | null;

interface Session {
  sides: SideInfo[];
  first: number;
  last: number;
  ticksPerSecond: number;
  outlines: Record<string, [number, number][]>;
  sideColours: number;
  verdict?: Verdict;
  why?: { text: string; tick?: number; phase: string; warning?: string };
}

interface SideInfo {
  letter: string;
  name: string;
  first: number;
  last: number;
  about: string;
  damage?: string;
  ground?: Ground;
}

interface Ground {
  name: string;
  columns: number;
  rows: number;
  cellSize: number;
  seaLevel: number;
}

interface Verdict {
  result: string;
  title: string;
  details: string[];
  text: string;
  tick?: number;
  select: string;
  spread: List<Mark>;
}

interface Mark {
  tick: number;
  count: number;
}

interface Lane {
  orders: List<Mark>;
  deaths: List<Mark>;
  unknown: List<{ from: number; to: number }>;
}

interface Status {
  seek: number;
  history: number;
  scan: number;
}

interface TickView {
  tick: number;
  clock: string;
  next?: number;
  phase: string;
  phases?: { name: string; changes?: boolean; differs?: boolean }[];
  problem?: string;
  sides: SideView[];
  difference?: Difference;
  row?: Row;
  absence?: { text: string; last?: number };
  commands: { name: string; line: string }[];
}

interface SideView {
  known: boolean;
  unknown?: string;
  remedy?: string;
  nearest?: number[];
  spots: List<Spot>;
  sameSpots?: boolean;
  plan?: Plan;
  events: List<TickEvent>;
  moreEvents?: number;
  eventsKnown: boolean;
}

interface Spot {
  name: string;
  x: number;
  z: number;
  side?: number;
  minor?: boolean;
  differs?: boolean;
  shape?: string;
  heading?: number;
  width?: number;
  depth?: number;
  damage?: number;
  unfinished?: boolean;
  flammable?: boolean;
}

interface Plan {
  orders: List<Stop>;
  route: List<Stop>;
  targets: List<Stop>;
  ranges: List<{ name: string; radius: number; weapon?: boolean }>;
}

interface Stop {
  name: string;
  x: number;
  z: number;
  row?: string;
}

interface TickEvent {
  text: string;
  phase: string;
  order?: boolean;
  selected?: boolean;
}

interface Difference {
  result: "same" | "different" | "unknown";
  extent: string;
  remark: string;
  notes: List<{ heading: string; lines: string[] }>;
  rows: List<DifferingRow>;
  omitted: number;
  selected?: boolean;
}

interface DifferingRow {
  path: string;
  label: string;
  only: string;
  fields: List<{ name: string; a: string; b: string; note: string }>;
}

interface Entry {
  path: string;
  label?: string;
}

interface Row {
  path: string;
  groups: Group[];
  missing?: boolean;
}

interface Group extends Entry {
  has: boolean[];
  fields: Field[];
  entries?: Entry[];
  more?: number;
  differs?: boolean;
  changed?: boolean;
}

interface Field {
  name: string;
  path: string;
  values: (Value | null)[];
  differs?: boolean;
  changed?: boolean;
}

interface Value {
  text: string;
  raw: string;
  note?: string;
  link?: string;
  number?: number;
}

interface FieldHistory {
  from: number;
  to: number;
  path: string;
  sides: List<Point>[];
}

interface Point {
  tick: number;
  value: Value | null;
  unknown?: boolean;
}

interface Replies {
  session: Session;
  status: Status;
  timeline: Lane[];
  tick: TickView;
  search: Entry[];
  history: FieldHistory;
  change: { tick?: number; text: string };
}
