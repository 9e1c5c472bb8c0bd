package broker

import (
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Next returns what the agent should do now.
func (ch *Channel) Next() (turn api.Turn, err error) {
	leave, err := ch.join()
	if err != nil {
		return turn, err
	}
	defer leave()
	t := ch.task
	turn = conversation.Read(ch.log, func(s *conversation.State) api.Turn {
		return api.Turn{Over: s.TurnOver(), Calls: s.Task.Unfinished()}
	})
	if !turn.Over && len(turn.Calls) == 0 {
		if err := ch.stuck(); err != nil {
			return turn, err
		}
		if ch.parent == "" {
			t.loadInvoked(ch.turn)
		}
		if err := t.checkpoint(ch.turn); err != nil {
			return turn, err
		}
		if turn.Persona, err = t.persona(); err != nil {
			return turn, err
		}
	}
	role := t.authority(ch.roles)
	tools := t.toolsFor(role)
	ch.introduce(&turn, role)
	zone := t.Zone()
	var offered []string // in view from the start
	if turn.Skills, turn.OtherSkills = t.skillNames(); turn.Skills != nil {
		offered = []string{api.UseSkill}
	}
	turn.Folders, turn.Room = t.Folders(), t.settings().Limits.ContextTokens
	for _, tool := range tools {
		if tool.Ordered {
			turn.Ordered = append(turn.Ordered, tool.Name)
		}
	}
	return conversation.Read(ch.log, func(s *conversation.State) api.Turn {
		if s.Task.Job != nil {
			offered = append(offered, s.Task.Job.Tools...)
		}
		turn.Tools, turn.Seen = inView(tools, append(offered, s.Found...)), len(s.Steps)
		ch.seen.Store(int64(turn.Seen))
		if !turn.Over && len(turn.Calls) == 0 {
			turn.Steps = s.Transcript()
			for i := range turn.Steps {
				turn.Steps[i].Time = turn.Steps[i].Time.In(zone)
			}
		}
		return turn
	}), nil
}
