package specs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/loop/loop/specs"
)

func TestATasksDutiesInEachDialect(t *testing.T) {
	for dialect, c := range map[string]struct{ tasks, file, requirements, want string }{
		"kiro": {
			"- [ ] 1. Add\n  - _Requirements: 1_\n- [ ] 2. More\n  - _Requirements: 2.1_\n", "requirements.md",
			"### Requirement 1\n1. It SHALL a.\n2. It SHALL b.\n### Requirement 2\n1. It SHALL c.\n2. It SHALL d.\n", "[R1.1 R1.2] [R2.2]",
		},
		"spec-kit": {
			"## Phase 1\n- [ ] T001 [US1] Add it in a.py\n", "spec.md",
			"### User Story 1 - Log in\nText.\n## Requirements\n- **FR-001**: It MUST a.\n", "[US1] [FR1]",
		},
		"openspec": {
			"## 1. Work\n- [ ] 1.1 Add session expiry\n", "specs/auth/spec.md",
			"### Requirement: Session expiry\nIt SHALL a.\n### Requirement: Lockout\nIt SHALL b.\n", "[Session expiry] [Lockout]",
		},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"tasks.md": c.tasks, c.file: c.requirements} {
			name = filepath.Join(dir, name)
			_ = os.MkdirAll(filepath.Dir(name), 0o700)
			if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		spec, err := specs.Options{Dialect: dialect}.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		duties := spec.DutiesOf(spec.Tasks[0])
		if got := fmt.Sprint(requirementIDs(duties.Cited), requirementIDs(duties.Uncited)); got != c.want {
			t.Errorf("%s: got %s, want %s", dialect, got, c.want)
		}
	}
}

func requirementIDs(all []specs.Requirement) []string {
	var ids []string
	for _, r := range all {
		ids = append(ids, r.ID)
	}
	return ids
}
