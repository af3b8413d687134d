from structured_rl.reading.rewards import ByNextState as ByNextState
