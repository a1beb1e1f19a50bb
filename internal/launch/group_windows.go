package launch

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// interruptGroup sends Ctrl-Break, which Go programs get as os.Interrupt: Ctrl-C cannot be aimed at a group.
func interruptGroup(leader *os.Process) {
	if windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(leader.Pid)) != nil {
		killGroup(leader) // there is no console
	}
}

// killGroup reaches only the leader here, and fails only if that has ended.
func killGroup(leader *os.Process) { _ = leader.Kill() }
