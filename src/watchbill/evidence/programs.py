"""Programs that are known to check nothing. Any other unknown program might have run tests, or done anything else."""

from watchbill.evidence.shell.execution import SCENERY, TRIMMERS
from watchbill.patterns import words

INTERPRETERS = words("python node ruby php perl bash sh zsh bun deno tsx ts-node pwsh powershell")
READERS = TRIMMERS | words("grep egrep fgrep rg ag sed awk get-content type select-string bat findstr")
INERT = (
    SCENERY
    | READERS
    | words(
        """ls ll dir tree pwd wc sort uniq cut tr jq yq diff cmp comm stat file du df which where whereis command
        test [ false date env printenv whoami id uname hostname ps pgrep pkill kill lsof netstat ss basename dirname
        realpath readlink xxd od hexdump strings column paste seq fd man open wait jobs read local shasum sha256sum
        md5sum md5 base64 chmod chown ln mktemp rmdir tac rev fold expr bc trap continue break return get-childitem
        test-path where-object foreach-object measure-object ping dig nslookup sw_vers getconf ulimit umask alias
        history clear tar zip unzip gzip gunzip openssl ssh-keygen ssh-add gpg security brew apt apt-get dpkg apk
        nproc sysctl read_file"""
    )
)
_HANDLED_ELSEWHERE = words(
    """git gh glab find rm mv cp touch patch apply_patch applypatch truncate install rsync scp curl wget http psql mysql
    sqlite3 mariadb pip pip3 kubectl aws gcloud az vercel netlify fly flyctl heroku wrangler twine mail sendmail mailx
    set-content add-content out-file remove-item copy-item move-item new-item del submit"""
)


def is_understood(program: str) -> bool:
    return program in INERT or program in _HANDLED_ELSEWHERE
