tasks:
- {id: a, title: A, kind: tests, done: false}
- {id: b, title: B, depends_on: a, done: false}
- {id: c, title: C, kind: check, test: sh -n tap.sh, depends_on: b, done: false}
