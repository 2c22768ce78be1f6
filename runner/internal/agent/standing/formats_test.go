package standing_test

// The tests use the rule files that the presets register.
import _ "github.com/loop/loop/runner/internal/agent"
