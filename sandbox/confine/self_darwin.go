package confine

// Self does nothing on macOS.
func Self() error { return nil }

// Describe says what Self enforces on this system, and whether that is all it can.
func Describe() (detail string, complete bool) {
	return "macOS has neither Landlock nor seccomp, so the agent and the workers are separate but unconfined processes", false
}
