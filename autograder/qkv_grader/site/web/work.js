// A learner's work on one lesson. Each cell has an entry of its own, so that two tabs lose nothing.

const VERSION = 1;
// The site's folder. Both languages share it, and another course on the same host does not.
const SITE = new URL("..", import.meta.url).pathname;

export class Work {
  constructor(lesson) {
    this.prefix = `qkv/${VERSION}${SITE}${lesson}/`;
  }

  // `{source, passed, asked}`, or null.
  read(name) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + name));
    } catch {
      return null;
    }
  }

  // Whether the browser kept it.
  write(name, entry) {
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(entry));
      return true;
    } catch {
      return false;
    }
  }
}
