// The server's replies. The Go type of each name says what its members mean. Go gives null for an empty list.

type List<T> = T[] | null;

interface Session {
  sides: SideInfo[];
  first: number;
  last: number;
  noun: string;
  isText: boolean;
  hasScripts: boolean;
  tab: string;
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
  sides: number;
}

interface Verdict {
  result: string;
  title: string;
  details: string[];
  text: string;
  tick?: number;
  select: string;
  spread: List<Mark>;
  differing: List<Span>;
}

interface Mark {
  tick: number;
  count: number;
  text?: string;
}

interface Span {
  from: number;
  to: number;
}

interface Timeline {
  orders: Mark[];
  deaths: Mark[];
  unknown: Span[][];
  firstUnit?: number;
}

interface Status {
  notices: string[];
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
  absence?: { text: string; seen?: number };
  text?: { lines: LinePair[]; page: Page; holds: boolean[] };
  effects?: TickEffects[];
  script?: ScriptView;
  commands: { name: string; line: string }[];
}

interface TickEffects {
  tick: number;
  sides: (string | null)[];
}

interface LinePair {
  numbers: number[];
  parts: List<string>[];
  differs?: boolean;
  skipped?: boolean;
  focus?: boolean;
}

interface SideView {
  known: boolean;
  outcome?: string;
  unknown?: string;
  remedy?: string;
  nearest?: number[];
  spots: List<Spot>;
  sameSpots?: boolean;
  plan?: Plan;
  /** In base64, like the effects. */
  scene?: string;
  events: List<TickEvent>;
  moreEvents?: number;
  eventsKnown: boolean;
}

interface Spot {
  name: string;
  x: number;
  z: number;
  side?: number;
  team?: string;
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
  rings?: string;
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
  only?: string;
  differs?: boolean;
}

interface Row {
  path: string;
  groups: Group[];
  missing?: boolean;
}

interface Group extends Entry {
  fields: Field[];
  entries: Entry[];
  page: Page;
  changed?: boolean;
}

interface Page {
  number: number;
  first: number;
  last: number;
  items: number;
  differing: number;
  nextDiffering?: number;
}

interface Field {
  name: string;
  path: string;
  values: (Value | null)[];
  unequal?: boolean;
  differs?: boolean;
  changed?: boolean;
}

interface Value {
  text: string;
  raw: string;
  note?: string;
  link?: string;
}

interface FieldHistory extends Span {
  path: string;
  runs: List<Run>[];
  changes: { tick: number; exact: boolean; values: string[] }[];
  range: string;
  remark: string;
}

interface Run extends Span {
  absent?: boolean;
  level?: number;
  joined?: boolean;
}

interface Destination {
  tick?: number;
  text: string;
}

interface StopDestination extends Destination {
  select?: string;
  stop?: number;
  nearest?: Place;
}

interface ScriptView {
  side: string;
  unit?: string;
  type: number;
  problem?: string;
  canStep: boolean;
  phase?: string;
  thread?: Thread;
  statics: List<Variable>;
  threads: List<Thread>;
}

interface Thread {
  path: string;
  kind?: "start" | "pass" | "end";
  text: string;
  calls: Call[];
  cause?: { path: string; stop: number };
}

interface Place {
  file: string;
  line: number;
}

interface Call extends Place {
  script: string;
  where: string;
  locals: List<Variable>;
  operands?: number[];
}

interface Variable {
  name: string;
  value: number;
}

interface Listing {
  files: SourceFile[];
  noun: string;
  remark?: string;
}

interface SourceFile {
  name: string;
  lines: SourceLine[];
}

interface SourceLine {
  number: number;
  text: string;
  hasCode?: boolean;
  heading?: string;
}

interface Replies {
  session: Session;
  status: Status;
  timeline: Timeline;
  tick: TickView;
  effects: List<TickEffects>;
  search: { entries: Entry[]; remarks: string[] };
  history: FieldHistory;
  change: Destination;
  difference: Destination;
  mark: Destination;
  stop: StopDestination;
  listing: Listing;
}
