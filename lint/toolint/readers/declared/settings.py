"""Gives each role the model and token budget that the config sets, and finds the project's local model servers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from toolint.config.budget_keys import BudgetTable
from toolint.config.roles import RoleConfig
from toolint.errors import ConfigError
from toolint.model import Role, RoleKind, Scope, Span
from toolint.model.settings import Settings
from toolint.project.files import Unreadable
from toolint.readers.context import Context
from toolint.readers.declared.references import reference_to


def with_settings(context: Context, scope: Scope) -> Scope:
    """The top-level keys fill in what no `[[role]]` set."""
    roles = tuple(role if role.kind is RoleKind.SWEEP else _with_defaults(context, role) for role in scope.roles)
    if not any(role.request.is_local or role.model or context.config.flags.over(role.settings).model for role in roles):
        return replace(scope, roles=roles)
    from toolint.readers.files.model_servers.discovery import find_servers

    return replace(scope, roles=roles, servers=find_servers(context))


def with_own_settings(context: Context, role: Role, table: RoleConfig) -> Role:
    model = table.model or role.settings.model or context.config.model or role.model
    return replace(role, settings=_settings(context, table, model).over(role.settings))


def _with_defaults(context: Context, role: Role) -> Role:
    defaults = _settings(context, context.config, role.settings.model or context.config.model or role.model)
    return role if defaults == Settings() else replace(role, settings=role.settings.over(defaults))


def _settings(context: Context, table: BudgetTable, model: str | None) -> Settings:
    settings = Settings(
        model=table.model, reply_reserve=table.reply_reserve, max_tools=table.max_tools, tokenizer=table.tokenizer
    )
    given, model = table.context, context.config.flags.model or model
    if given is None:
        return settings
    place = table.context_place or Span(context.config.file or "")
    if isinstance(given, int):
        return replace(settings, context=given, context_place=place)
    if isinstance(given, Mapping):
        keys = [key for key in given if model and (key == model or fnmatchcase(model.lower(), key.lower()))]
        best = max(keys, key=lambda key: (key == model, len(key)), default=None)
        return settings if best is None else replace(settings, context=given[best], context_place=place)
    try:
        tokens = reference_to(context, given).context_size(model)
    except Unreadable as error:
        raise ConfigError(error.fault.span, f"`{given}` can't be read: {error.fault.reason}.") from error
    reason = None if tokens else f"`{given}` gives no fixed number" + (f" for `{model}`" if model else "")
    return replace(settings, context=tokens, context_place=place, context_reason=reason)
