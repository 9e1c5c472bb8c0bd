package policy

// decideHost asks every time. No rule, grant or mode answers for the owner.
func decideHost(s *Script, f Facts, r Rules) Decision {
	switch {
	case !f.HostMode:
		return refuse("host mode is off, and only the owner can turn it on, with `factotum host-mode on`")
	case s == nil:
		return refuse("the action names no script")
	}
	if d, barred := r.barsScript(s); barred {
		return d
	}
	reasons := append([]string{"it runs on this machine itself, outside any sandbox"}, r.doubt(s, nil).reasons...)
	if s.Unreadable != "" {
		reasons = append(reasons, "it may run more than it shows: "+s.Unreadable)
	}
	return askOnce(reasons...)
}
