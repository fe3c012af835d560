"""What endangers an open project: a second window, a folder that is kept in sync, and a network share."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from medqa_studio import folders
from medqa_studio.domain.identity import path_tag
from medqa_studio.process_lock import try_lock

_SYNCED_NAMES = {
    r"onedrive( ?-.+)?|sharepoint": "OneDrive",
    r"dropbox( \(.+\)|-.+)?|.+ dropbox": "Dropbox",
    r"icloud ?drive.*|mobile documents|com~apple~clouddocs": "iCloud Drive",
    r"google ?drive.*|my drive|shared drives": "Google Drive",
    r"nextcloud.*": "Nextcloud",
    r"owncloud.*": "ownCloud",
    r"box( sync|-box)?": "Box",
    r"pcloud ?drive|mega(sync)?|seafile|seadrive|synology ?drive|proton ?drive|tresorit|cloudstorage": "a sync program",
}


# What a sync program leaves at the top of its folder, whatever that is called.
_SYNCED_MARKS = {".dropbox.cache": "Dropbox", ".nextcloudsync.log": "Nextcloud", ".stfolder": "Syncthing"}
_OVER_A_NETWORK = re.compile(r"cifs|smb.*|nfs\d?|afpfs|.*davfs.*|webdav|.*sshfs|fuse\.gvfsd-fuse")


def lock_for_window(project: Path) -> Callable[[], None] | None:
    """Returns what to call on closing; None if another window on this computer has the project open."""
    return try_lock(folders.cache_folder() / "windows" / path_tag(project))


def synced_folder_warning(path: Path) -> str | None:
    for folder in dict.fromkeys([*path.absolute().parents, *path.resolve().parents]):
        if service := _sync_program(folder):
            return (
                f"This project is in a folder that {service} keeps in sync. Syncing can damage an open project or put"
                " an older copy in its place, and it uploads the images. Keep it in a local folder, and share packets."
            )
    return None


def network_share_warning(path: Path, file_system: str) -> str | None:
    # Windows calls a share's file system NTFS, but resolves its drive letter to \\server\share.
    drive = path.resolve().drive
    if _OVER_A_NETWORK.fullmatch(file_system) or (drive and not drive.endswith(":")):
        return (
            "This project is on a network share. A second computer that opens it, or a dropped connection, can damage"
            " it. Keep it in a local folder, and share packets."
        )
    return None


def _sync_program(folder: Path) -> str | None:
    for pattern, service in _SYNCED_NAMES.items():
        if re.fullmatch(pattern, folder.name.casefold()):
            return service
    with suppress(OSError):
        return next((service for mark, service in _SYNCED_MARKS.items() if (folder / mark).exists()), None)
    return None
