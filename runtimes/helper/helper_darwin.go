package helper

import "errors"

// Main fails, as containers need Linux.
func Main() error { return errors.ErrUnsupported }
