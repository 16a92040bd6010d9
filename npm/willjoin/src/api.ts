import { bytes, namesAndContents, optionsJson, text } from "./arguments.js";
import type { Engine } from "./engine.js";
import type { CheckedReport, Rendering, Report, Rule, Willjoin } from "./types.js";

const USER_DATA_FILE = "user-data";

export function withText(result: unknown[]): CheckedReport {
  const [report, plain, colored] = result as [Report, string, string];
  const toText: CheckedReport["toText"] = (options) => (options?.color ? colored : plain);
  return Object.defineProperty(report, "toText", { value: toText }) as CheckedReport;
}

export function createApi(engine: Engine): Willjoin {
  function check(files: unknown, options: string): CheckedReport {
    const given = namesAndContents(files);
    return withText(engine((glue) => glue.Request.inMemory(...given, options).check()));
  }
  return {
    check: (files, options) => check(files, optionsJson(options)),
    checkUserData(userData, options) {
      const files = { [USER_DATA_FILE]: bytes(userData, "userData") };
      return check(files, optionsJson(options, { paths: [USER_DATA_FILE] }));
    },
    render(files, options) {
      const [given, json] = [namesAndContents(files), optionsJson(options)];
      return engine((glue): Rendering => glue.Request.inMemory(...given, json).render());
    },
    rules: () => engine((glue): Rule[] => glue.rules()),
    rulesForSymptom: (log) => engine((glue): Rule[] => glue.rulesForSymptom(text(log, "text"))),
  };
}
