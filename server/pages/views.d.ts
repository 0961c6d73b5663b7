// The pages' own types. Those of the API's replies are made from replies.json when linting.

type Child = Node | string | null | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean>;
type Line = number | null;

/** A heading, its classes and its cell. The class "wide" is left out on a phone. */
type Column<Row> = [string, string, (row: Row) => Child];

type Published = Replies["assignments"]["assignments"][0];
type Graded = Submission & Figures & { profile: Profile };
type Editor = CodeMirror.Editor;
type GradeRow = Replies["gradesheet"]["students"][0];
type Answer = Envelope & { result: any };

declare namespace Intl {
  function supportedValuesOf(key: "timeZone"): string[];
}

interface Window {
  katex: { render(tex: string, element: HTMLElement, options: object): void };
}

/** One showing of a view. The signal fires when the reader leaves it. */
interface Visit {
  root: HTMLElement;
  signal: AbortSignal;
  assignment: Published;
  id: string;
  query: URLSearchParams;
  reload: () => void;
}

/** One showing of a staff page. `assignment` is missing if the course has none. */
interface StaffVisit extends Omit<Visit, "assignment"> {
  assignment?: Published;
  /** Whether the reader's role may use an operation, such as "user token". */
  may: (operation: string) => boolean;
  /** The course's, from before the page read what it shows. Every change carries it. */
  revision: number | null;
}

type AssignmentVisit = StaffVisit & Visit;
type StudentVisit = AssignmentVisit & { student: User; standing: Standing; work: SubmissionRow[] };

type Argument = string | number | boolean | File | null | undefined;
type Arguments = Record<string, Argument | Argument[]>;

/** An operation that writes, as staff are offered it. */
interface Action {
  operation: string;
  /** On the button that opens it, and on the one that confirms it. */
  label: string;
  /** The dialog's heading; by default the label. */
  title?: string;
  /** Controls, each named after a parameter. One that is left empty is not sent. */
  fields?: () => Child;
  fixed?: Arguments;
  /** Turns the fields' values into arguments, where the two differ. */
  prepare?: (values: Arguments) => Arguments | Promise<Arguments>;
  /** More to show with the dry run. */
  preview?: (answer: Answer) => Child;
  /** What the real run gave, such as a token. The dialog stays open to show it. */
  outcome?: (answer: Answer) => Child;
  /** Runs once the change is stored and the dialog has closed. By default the page reloads. */
  done?: () => void;
  /** The key that presses the button, on a page that takes keys. */
  shortcut?: string;
  /** The button's class. */
  kind?: string;
}
