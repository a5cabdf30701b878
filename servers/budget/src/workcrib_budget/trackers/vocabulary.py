"""What the trackers call their columns and values, in the languages that they export."""

from workcrib_formats.tables import Layout, Table, folded


def _names(*lines: str) -> list[str]:
    return [name for line in lines for name in line.split(", ")]


_DURATION = _names(
    "Duration, Dauer, Durée, Duración, Duração, Durata, Duur, Czas trwania, Längd, Varighed",
    "Doba trvání, Длительность, Продолжительность, 期間, 소요시간, 기간, 持续时间",
)
_DECIMAL = _names("decimal, dezimal, Dezimalzahl, decimale, decimaal, десятичная, 小数, 10進数")

# Where a file has several of a field's headers, the earlier one here counts.
_COLUMNS = {
    "date": _names(
        "Start date, Startdatum, Date de début, Fecha de inicio, Data de início, Data di inizio",
        "Begindatum, Data rozpoczęcia, Дата начала, 開始日, 시작 날짜, 시작일",
        "Date, Spent date, Datum, Fecha, Data, Dato, Дата, 日付, 날짜, 日期",
    ),
    "start": _names(
        "Start time, Startzeit, Heure de début, Hora de inicio, Ora di inizio, Starttijd",
        "Время начала, 開始時間, 開始時刻, 시작 시간, Start, Started at, Begin, Beginn",
    ),
    "from": _names("From, Von, De, Da, Van, Od, Från, Fra, С, 시작, 始于"),
    "end_date": _names(
        "End date, Stop date, Enddatum, Date de fin, Fecha de finalización, Fecha de fin",
        "Data final, Data de término, Data di fine, Einddatum",
        "Дата окончания",
        "終了日, 종료 날짜, 종료일",
    ),
    "end": _names(
        "End time, Stop time, Endzeit, Heure de fin, Hora de finalización, Hora de fin",
        "Hora de término, Ora di fine, Eindtijd, Время окончания, 終了時間, 終了時刻, 종료 시간",
        "End, Ended at, Stop, Ende, To, Bis, À, Para, Tot, Do, Till, Til, До, 종료, 至",
    ),
    "duration": _DURATION,
    "duration_h": [f"{name} ({h})" for name in [*_DURATION, "Time"] for h in ("h", "ч", "u")],
    "decimal": [f"{name} ({how})" for name in [*_DURATION, "Time"] for how in _DECIMAL],
    "hours": _names("Hours, Stunden, Heures, Horas, Ore, Uren"),
    "user": _names(
        "User, Member, Benutzer, Utilisateur, Usuario, Utilizador, Do utilizador, Utente",
        "Gebruiker, Użytkownik, Användare, Bruger, Uživatel, Пользователь",
        "ユーザー, 사용자, 用户, Person",
        "Username, Nom d'utilisateur, Nome do utilizador, Nome do usuário, Gebruikersnaam",
        "Uživatelské jméno, Имя пользователя, ユーザー名, 사용자 이름, Name",
    ),
    "first_name": _names("First name, Vorname, Prénom"),
    "last_name": _names("Last name, Nachname, Nom de famille"),
    "email": _names("Email, Correo electrónico, Courriel"),
    "project": _names(
        "Project, Projekt, Projet, Proyecto, Projeto, Progetto, Проект",
        "プロジェクト, 프로젝트, 项目",
    ),
    "task": _names(
        "Task, Aufgabe, Tâche, Tarea, Tarefa, Taak, Задача, タスク, 작업, Activity, Tätigkeit",
        "Activité, Actividad, Atividade, Attività, Activiteit, Aktywność, Aktivitet, Aktivita",
        "Активность, アクティビティ, 활동, 活动",
    ),
    "description": _names(
        "Description, Notes, Beschreibung, Descripción, Descrição, Descrizione, Beschrijving",
        "Omschrijving, Opis, Beskrivning, Beskrivelse, Popis, Описание",
        "説明, 설명, 업무 보고, 描述",
    ),
    "billable": _names(
        "Billable, Abrechenbar, Facturable, Faturável, Fatturabile, Factureerbaar, Płatne",
        "Debiterbar, Fakturérbar, Zpoplatnitelné, Подлежащий оплате",
        "請求可能, 청구 가능한, 计费",
    ),
    "amount": _names(
        "Billable amount, Billable amount (*), Amount, Amount (*), Rechnungsbetrag (*)",
        "Montant facturable (*), Importe facturable (*), Price, Preis",
    ),
    "currency": _names("Currency, Währung, Devise, Moneda, Moeda, Valuta"),
    "entry": ["Workcrib entry"],
}
LENGTHS = ("duration", "duration_h", "hours", "decimal")  # the most exact first

LAYOUTS = [
    Layout(name, _COLUMNS, required)
    for name, required in (
        ("Toggl", ("date", "duration")),
        ("Clockify", ("date", "duration_h")),
        ("Clockify in decimal hours", ("date", "decimal")),
        ("Harvest", ("date", "hours")),
        ("Kimai", ("date", "from", "end")),
        ("a sheet of start and end times", ("start", "end")),
    )
]

YES_NO = {
    folded(word): meaning
    for meaning, words in (
        (True, "Yes, Y, True, 1, 1.0, Ja, Wahr, Oui, Vrai, Sí, Sim, Tak, Ano, Да, はい, 예, 是"),
        (False, "No, N, False, 0, 0.0, Nein, Falsch, Non, Faux, Não, Nee, Nie, Nej, Ne, Нет"),
        (False, "いいえ, 아니오, 아니요, 否"),
    )
    for word in _names(words)
}
# What trackers write in a cell that has no value.
NOTHING = {"-", "—", "(without project)", "without project", "(no project)", "(no description)"}

_MARKS = {
    "entry": "workcrib-csv",
    "from": "kimai-csv",
    "duration_h": "clockify-csv",
    "decimal": "clockify-csv",
    "hours": "harvest-csv",
}


def format_of(table: Table) -> str:
    return next((name for field, name in _MARKS.items() if field in table.headers), "toggl-csv")
