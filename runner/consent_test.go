package runner

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
)

func keeperOf(agreed *[]string, ask func([]Command) error) consentKeeper {
	return consentKeeper{
		ask:    ask,
		agreed: func() []string { return *agreed },
		record: func(texts []string) error {
			*agreed = append(*agreed, texts...)
			return nil
		},
	}
}

func TestConsentIsAskedOnceForWhatIsNew(t *testing.T) {
	agreed := []string{"make lint", toolchain.DetectedCommands}
	var asked [][]Command
	keeper := keeperOf(&agreed, func(shown []Command) error {
		asked = append(asked, shown)
		return nil
	})
	commands := []Command{
		{Text: "make lint", Source: "check"},
		{Text: "go test ./...", Source: "suite", detected: true},
		{Text: "", Source: "hook"},
		{Text: "./own.sh", Source: "task", Task: "1"},
		{Text: "./own.sh", Source: "task", Task: "2"},
	}
	for range 2 {
		if err := keeper.require(commands); err != nil {
			t.Fatal(err)
		}
	}
	want := [][]Command{{
		{Text: "make lint", Source: "check", Agreed: true},
		{Text: "go test ./...", Source: "suite", Agreed: true, detected: true},
		{Text: "./own.sh", Source: "task", Task: "1"},
	}}
	if !reflect.DeepEqual(asked, want) {
		t.Errorf("asked %+v, want %+v", asked, want)
	}
	if !slices.Equal(agreed[2:], []string{"./own.sh"}) {
		t.Errorf("recorded %q", agreed[2:])
	}
}

func TestARefusalOfConsentIsNotRecorded(t *testing.T) {
	var agreed []string
	errNo := errors.New("no")
	if err := keeperOf(&agreed, func([]Command) error { return errNo }).requirePlugin("./note"); !errors.Is(err, errNo) {
		t.Errorf("when the person refuses: %v", err)
	}
	if err := keeperOf(&agreed, nil).requirePlugin("./note"); !errors.Is(err, proc.ErrNobodyAsked) {
		t.Errorf("when nobody can be asked: %v", err)
	}
	if len(agreed) > 0 {
		t.Errorf("recorded %q", agreed)
	}
}
