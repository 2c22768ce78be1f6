// Package schedule decides what a run does next: which task starts, what a turn may spend,
// what is tried again, and what lands alone or in a train.
//
// A [Scheduler] takes an [Input] and returns the events to journal and the actions to perform.
// The caller does both, and feeds the results back as further inputs.
//
// The package must not know git, files, processes, goroutines or the clock. It reads the
// fold of the journal and never writes it. Its tests are the transcripts in testdata.
package schedule
