package specs

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The ids of the parts of a run that are not tasks. No task may have one of them.
const (
	DebtID         = "owed"
	VerificationID = "verify"
	LastGateID     = "gate-end"
	BaselineID     = "baseline"
)

// CheckpointID returns the id of the checkpoint with an index in [Spec.Checkpoints].
func CheckpointID(index int) string { return fmt.Sprint("cp", index+1) }

// GateID returns the id of the gate with an index among a run's gates.
func GateID(index int) string { return fmt.Sprint("gate", index+1) }

var (
	// reviewIDs are the reviews that the settings can ask for.
	reviewIDs = []string{"self", "critic", "security"}
	// positionalID matches what CheckpointID and GateID return.
	positionalID = regexp.MustCompile(`^(?:cp|gate)\d+$`)
	// reservedSuffixes end the names of git's locks and of the logs of a task's phases.
	reservedSuffixes = []string{".lock", ".red", ".green", ".review", ".hidden"}
)

// isReservedID ignores case, as some file systems do.
func isReservedID(id string) bool {
	id = strings.ToLower(id)
	named := append([]string{DebtID, VerificationID, LastGateID, BaselineID}, reviewIDs...)
	return slices.Contains(named, id) || positionalID.MatchString(id) || slices.Contains(reservedSuffixes, path.Ext(id))
}
