"""Reads settings from YAML."""

from pathlib import Path
from typing import Any, ClassVar

import yaml

from catdif.errors import InputError


class _Loader(yaml.SafeLoader):
    """YAML forbids a repeated key, but PyYAML keeps the last and says nothing."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        first_lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in first_lines:
                raise InputError(
                    f"{self.name}, line {line}: the key {name} is repeated from line {first_lines[name]}. Give it once."
                )
            first_lines[name] = line
        return super().construct_mapping(node, deep)


class _TextLoader(_Loader):
    """Leaves every value as it is written. YAML would turn the group No into false, and the item 010 into 8."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}


def read_yaml(path: Path, as_text: bool = False) -> dict[str, Any]:
    """The keys and values of a YAML file. Raises InputError if it has none, or has a key twice."""
    try:
        with path.open("rb") as file:
            content = yaml.load(file, _TextLoader if as_text else _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML. {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold keys and their values.")
    return content
