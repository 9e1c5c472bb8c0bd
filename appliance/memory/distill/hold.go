package distill

// Hold runs a function while no run is turning its answer into facts.
func (d *Distiller) Hold(do func() error) error { return d.locked(do) }
