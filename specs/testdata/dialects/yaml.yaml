version: 1
title: Notes
tasks:
  - id: type # the first
    title: "Add the `Note` type: é"
    done: true
  - title: Save notes
    id: 1.10
    text: |
      In one file.
    depends_on: type
    test: &all [go test ./...]
  - {id: search, title: Search notes, depends_on: [type], test: *all, optional: true}
  - id: docs
    title: Describe it
    kind: chore
    done: false # so far
    depends_on: [1.10, search]
