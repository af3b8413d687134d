"""Section 5's record, with the gaps of Section 4 left uncut."""

from structured_rl.spec.restriction import RestrictedSetting


def within(setting, zeta):
    return RestrictedSetting(setting.model, setting.gain, setting.bias, setting.optimal_actions, setting.gaps, zeta)
