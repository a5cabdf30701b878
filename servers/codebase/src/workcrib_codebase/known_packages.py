"""What is known of popular packages without installing them."""

import re
from fnmatch import translate

from workcrib_formats.lockfiles import NPM, PYPI

# Python distributions whose modules cannot be told from their names.
_MODULES = """
absl-py=absl apache-airflow=airflow argon2-cffi=argon2 attrs=attr,attrs beautifulsoup4=bs4
biopython=Bio cx-oracle=cx_Oracle discord-py=discord django-cors-headers=corsheaders
django-crispy-forms=crispy_forms django-filter=django_filters djangorestframework=rest_framework
djangorestframework-simplejwt=rest_framework_simplejwt dnspython=dns faiss-cpu=faiss
faiss-gpu=faiss ffmpeg-python=ffmpeg gdal=osgeo gitpython=git google-api-core=google.api_core
google-api-python-client=googleapiclient,apiclient google-auth=google.auth,google.oauth2
google-re2=re2 googleapis-common-protos=google.api,google.rpc grpcio=grpc grpcio-tools=grpc_tools
grpcio-status=grpc_status ipython=IPython markdown-it-py=markdown_it
matplotlib=matplotlib,mpl_toolkits,pylab mysql-connector-python=mysql mysqlclient=MySQLdb
opencv-contrib-python=cv2 opencv-python=cv2 opencv-python-headless=cv2
opentelemetry-api=opentelemetry paho-mqtt=paho pdfminer-six=pdfminer pillow=PIL
protobuf=google.protobuf psycopg2-binary=psycopg2 pycryptodome=Crypto pycryptodomex=Cryptodome
pygobject=gi pymongo=pymongo,bson,gridfs pymupdf=fitz,pymupdf pytest=pytest,_pytest
python-telegram-bot=telegram pyusb=usb pywavelets=pywt
pywin32=win32api,win32con,win32com,win32job,win32file,win32gui,win32event,win32process,pywintypes,pythoncom
scikit-image=skimage scikit-learn=sklearn setuptools=setuptools,pkg_resources
tortoise-orm=tortoise websocket-client=websocket wxpython=wx mkdocs-material=material
"""
MODULES = {name: rest.split(",") for name, _, rest in (e.partition("=") for e in _MODULES.split())}

# Used through a command, a config or another package, and so never imported.
_WITHOUT_IMPORT = {
    PYPI: {
        "a tool": """autoflake autopep8 bandit black build bump2version bumpversion codespell
            commitizen coverage cython debugpy deptry flake8 flit* hatch* import-linter ipdb
            ipykernel ipython isort jupyter* maturin mkdocs mypy notebook nox pip pip-audit
            pip-tools poetry* pre-commit pre-commit-uv prek pycodestyle pydocstyle pyflakes
            pyinstaller pylint pyright basedpyright pytest pyupgrade ruff setuptools* sphinx tox
            twine ty uv vulture wheel yamllint yapf""",
        "a plug-in": """flake8-* furo mkdocs-* mkdocstrings* myst-* pylint-* pytest-* sphinx-*
            sphinxcontrib-* *-sphinx-* tox-* opentelemetry-instrumentation-*""",
        "type stubs": "types-* *-stubs",
        "a server": "daphne gunicorn hypercorn uvicorn uwsgi waitress",
        "loaded by another package": """aiomysql aiosqlite asyncpg mysqlclient psycopg psycopg2
            psycopg-binary psycopg2-binary pymysql pyodbc email-validator python-multipart
            greenlet tzdata uvloop httptools""",
    },
    NPM: {
        "a tool": """@biomejs/biome @changesets/cli @commitlint/cli @nestjs/cli @angular/cli
            eslint husky lint-staged prettier typescript webpack-cli webpack-dev-server""",
        "a plug-in": """@babel/core @babel/runtime @vitest/coverage-* @vitest/ui
            jest-environment-* @angular/compiler*""",
        "loaded by another package": "tslib sass sass-embedded less stylus postcss core-js terser",
        "type stubs": "@types/node @types/bun @types/jest @types/mocha @types/jasmine",
    },
}
_REASONS = {
    ecosystem: {
        why: re.compile("|".join(map(translate, names.split()))) for why, names in kinds.items()
    }
    for ecosystem, kinds in _WITHOUT_IMPORT.items()
}

# A package, and those that need it beside them without saying so in a way that a lockfile shows.
NEEDED_BY = {
    "react": ["react-dom", "next", "react-native"],
    "react-dom": ["next", "react-scripts", "@testing-library/react"],
    "@emotion/react": ["@mui/material", "@chakra-ui/react"],
    "@emotion/styled": ["@mui/material", "@chakra-ui/react"],
    "reflect-metadata": ["@nestjs/core", "typeorm"],
    "rxjs": ["@nestjs/core", "@angular/core"],
    "@nestjs/platform-express": ["@nestjs/core"],
    "vue": ["nuxt", "@vitejs/plugin-vue"],
    "pg": ["knex", "sequelize", "typeorm"],
    "mysql2": ["knex", "sequelize", "typeorm"],
    "openpyxl": ["pandas"],
    "pyarrow": ["pandas"],
    "lxml": ["beautifulsoup4"],
    "httpx": ["fastapi", "starlette"],
    "jinja2": ["fastapi", "starlette"],
    "bcrypt": ["passlib"],
    "redis": ["celery"],
    "pillow": ["django"],
    "python-dotenv": ["flask", "pydantic-settings"],
    "cryptography": ["pyjwt", "python-jose"],
}
# The commands of npm packages that are not named after theirs.
COMMANDS = {
    "npm-run-all": ["run-s", "run-p"],
    "npm-run-all2": ["run-s", "run-p", "npm-run-all"],
    "@playwright/test": ["playwright"],
    "@microsoft/api-extractor": ["api-extractor"],
    "@arethetypeswrong/cli": ["attw"],
}
# What configs leave off a plug-in's name: `react` for eslint-plugin-react.
PLUG_IN_PREFIX = re.compile(
    r"^(?:@babel/|(?:eslint|babel|stylelint|prettier)-)(?:plugin|config|preset|import-resolver)-"
    r"|/eslint-(?:plugin|config)$|-cli2?$"
)


def why_not_imported(ecosystem: str, name: str) -> str | None:
    reasons = _REASONS.get(ecosystem, {})
    return next((why for why, names in reasons.items() if names.match(name)), None)
