package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/appliance/service"
)

// loginService runs `serve` for this home from the owner's login on.
type loginService struct{}

func manager() (service.Manager, error) {
	if unit := daemon.Service(); unit != "" {
		return service.Manager{}, fmt.Errorf("this home is served by the system's %s, which starts at boot", unit)
	}
	return service.Find()
}

func (loginService) Install(ctx context.Context, listen string) (file, link string, err error) {
	m, errManager := manager()
	home, errHome := config.FindHome()
	self, errSelf := os.Executable()
	if err := errors.Join(checkLoopback(listen), errManager, errHome, errSelf); err != nil {
		return "", "", err
	}
	if _, err := m.Uninstall(ctx); err != nil {
		return "", "", err
	}
	broker := daemon.Attach(home)
	if _, err := broker.LoginLink(ctx); err == nil {
		return "", "", errors.New("`factotum serve` is running for this home: end it first")
	}
	job := service.Job{Command: []string{self, "serve", "--listen", listen}, Env: map[string]string{"FACTOTUM_HOME": string(home)}}
	for _, name := range []string{"PATH", "XDG_CACHE_HOME"} {
		if value := os.Getenv(name); value != "" {
			job.Env[name] = value
		}
	}
	if err := m.Install(ctx, job); err != nil {
		return "", "", err
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if link, err = broker.LoginLink(ctx); err == nil {
			return m.File, link, nil
		}
	}
	return "", "", fmt.Errorf("the service is installed, but does not answer; see why with `%s`", m.Log)
}

func (loginService) Uninstall(ctx context.Context) (string, error) {
	m, err := manager()
	if err != nil {
		return "", err
	}
	if removed, err := m.Uninstall(ctx); !removed {
		return "", err
	}
	return m.File, nil
}
