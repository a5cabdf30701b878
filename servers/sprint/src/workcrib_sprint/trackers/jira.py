"""Jira's CSV export, from Cloud or Server, whose headers are in the user's language."""

from collections import Counter, defaultdict
from operator import itemgetter

from workcrib_core.errors import listed, shortened
from workcrib_formats.tables import Row, folded
from workcrib_sprint.trackers.chronology import oldest_first
from workcrib_sprint.trackers.records import Export, Record, SprintRef
from workcrib_sprint.trackers.sheets import Sheet, criteria, distinct, identifier, layout
from workcrib_sprint.trackers.statuses import state_of
from workcrib_sprint.trackers.vocabulary import REASONS, UNRESOLVED, spellings


def _custom(names: str) -> str:
    """A custom field's headers: bare, or in brackets after "Custom field" in any language."""
    return ", ".join(f"*({name}), {name}" for name in spellings(names))


LAYOUT = layout(
    "jira-csv",
    key="""Issue key, Work item key, Key, Vorgangsschlüssel, Schlüssel, Clé de ticket, Clé,
        Clave de incidencia, Clave de la incidencia, Clave, Chave da item, Chave do item,
        Chave do problema, Chave, Chiave ticket, Chiave, Issuecode, Issuesleutel, Klucz zgłoszenia,
        Ключ проблемы, Ключ задачи, Ключ запроса, 課題キー, 问题关键字, 事务密钥, 이슈 키""",
    id="""Issue id, Work item id, Vorgangs-ID, ID de ticket, ID de la incidencia, ID da item,
        ID do item, ID ticket, Identyfikator zgłoszenia, Идентификатор проблемы,
        Идентификатор задачи, 課題ID, 问题ID, 事务ID, 이슈 ID""",
    title="""Summary, Zusammenfassung, Résumé, Resumen, Resumo, Riepilogo, Samenvatting,
        Podsumowanie, Тема, Резюме, 要約, 概要, 摘要, 요약""",
    description="""Description, Beschreibung, Descripción, Descrição, Descrizione, Beschrijving,
        Opis, Описание, 説明, 描述, 설명""",
    kind="""Issue Type, Work type, Work item type, Vorgangstyp, Type de ticket, Tipo de Incidencia,
        Tipo de actividad, Tipo de item, Tipo ticket, Typ zgłoszenia, Тип задачи, Тип запроса,
        課題タイプ, 问题类型, 事务类型, 이슈 유형, Type""",
    status="Status, État, Statut, Estado, Situação, Stato, Статус, ステータス, 状态, 상태",
    category="""Status Category, Statuskategorie, Catégorie d'état, Categoría de estado,
        Categoria do status, Categoria stato, Statuscategorie, Kategoria statusu,
        Категория статуса, ステータスカテゴリ, 状态类别, 상태 범주""",
    resolution="""Resolution, Lösung, Resolución, Resolução, Risoluzione, Oplossing, Rozwiązanie,
        Решение, 解決状況, 解决结果, 해결책""",
    priority="""Priority, Priorität, Priorité, Prioridad, Prioridade, Priorità, Prioriteit,
        Priorytet, Приоритет, 優先度, 优先级, 우선 순위""",
    assignee="""Assignee, Zugewiesene Person, Bearbeiter, Personne assignée, Persona asignada,
        Responsable, Responsável, Assegnatario, Uitvoerder, Osoba przypisana, Исполнитель, 担当者,
        经办人, 담당자""",
    labels="""Labels, Stichwörter, Stichwort, Étiquettes, Etiquetas, Rótulos, Categorias, Etichette,
        Etykiety, Метки, ラベル, 标签, 레이블""",
    project="""Project name, Space name, Projektname, Nom du projet, Nombre del proyecto,
        Nome do projeto, Nome progetto, Projectnaam, Nazwa projektu, Название проекта,
        プロジェクト名, 项目名称, 프로젝트 이름, Project""",
    created="""Created, Erstellt, Création, Creada, Creado, Criado, Creati, Creato, Aangemaakt,
        Utworzono, Создано, 作成日, 创建日期, 已创建, 만듦""",
    updated="Updated, Aktualisiert, Mise à jour, Actualizada, Atualizado(a), Atualizado",
    resolved="""Resolved, Resolution date, Erledigt, Gelöst, Résolu, Resuelta, Resuelto, Resolvido,
        Risolti, Risolto, Opgelost, Rozwiązane, Дата решения, 解決日, 已解决, 해결됨""",
    category_changed="""Status Category Changed, Statuskategorie geändert,
        Catégorie d'état modifiée, Categoría de estado cambiada, Categoria do status alterada""",
    sprints=_custom("Sprint, Спринт, スプリント, 冲刺, 스프린트"),
    points=_custom(
        """Story Points, Story point estimate, Story-Punkte, Story-Point-Schätzung,
        Points d'histoire, Puntos de historia, Estimación de puntos de historia,
        Pontos de história, ストーリーポイント, 故事点"""
    ),
    acceptance_criteria=_custom(
        """Acceptance Criteria, Akzeptanzkriterien, Critères d'acceptation,
        Criterios de aceptación, Criterios aceptación, Critérios de aceitação,
        Critérios de aceite"""
    ),
    rank=_custom("Rank, Rang, Clasificación, Classificação"),
    parent_key="""Parent key, Clé parent, Clave principal, Chave pai, Übergeordneter Schlüssel,
        Parent, Parent id, Übergeordnet, Übergeordnete ID, Principal, Pai, Родитель, 親,
        상위 항목, """
    + _custom("Epic Link, Epic-Verknüpfung, Lien d'epic, Enlace de epic, Parent Link"),
    blocked_by="""Inward*(Blocks), *entrant*(Blocks), *interna (Blocks), *entrante (Blocks),
        *entrada (Blocks), *interno (Blocks), *eingehend*(Blocks)""",
    blocks="""Outward*(Blocks), *sortant*(Blocks), *saliente (Blocks), *externa (Blocks),
        *saída (Blocks), *externo (Blocks), *ausgehend*(Blocks)""",
)


def read(sheet: Sheet) -> Export:
    rows, has = sheet.table.rows, sheet.table.headers.keys()
    # Some columns name another issue by its numeric id, which only that row explains.
    keys = {identifier(row.get("id")): row.get("key") for row in rows if row.get("id")}

    def linked(row: Row, field: str) -> list[str]:
        links = map(identifier, row.all(field))
        return [key for link in links if not (key := keys.get(link, link)).isdigit()]

    blockers = defaultdict(list)
    for row in rows:
        for key in linked(row, "blocks"):
            blockers[key].append(row.get("key"))
    sprints = oldest_first(row.all("sprints") for row in rows)
    age = {name: place for place, name in enumerate(sprints)}
    ranked, orphans = [], 0
    unfinished: Counter[str] = Counter()
    finished: set[str] = set()
    for (row, shared), changed in zip(sheet.rows(), sheet.values("category_changed"), strict=True):
        resolution = row.get("resolution")
        closed = bool(shared["resolved"] or (resolution and folded(resolution) not in UNRESOLVED))
        category = state_of(row.get("category"))
        status, cancelled = sheet.statuses.read(
            row.get("status"),
            category=category,
            reason=resolution,
            otherwise="done" if closed else "todo",
        )
        if closed and status != "done" and not cancelled:
            unfinished[row.get("status")] += 1
        elif closed and resolution and status == "done":
            finished.add(resolution)
        # A workflow that sets no resolution still records when the category last changed.
        if category == "done":
            shared["resolved"] = shared["resolved"] or changed
        elif category == "in_progress":
            shared["started"] = changed
        parents = linked(row, "parent_key")
        orphans += bool(row.get("parent_key") and not parents)
        record = Record(
            **shared,
            description=row.get("description"),
            status=status,
            archived=cancelled,
            assignee=row.get("assignee") or None,
            # A label has no spaces, and some exports put all of them in one cell.
            labels=distinct(" ".join(row.all("labels")).replace(",", " ").split()),
            acceptance_criteria=criteria(row.get("acceptance_criteria")),
            sprints=tuple(sorted(set(row.all("sprints")), key=age.__getitem__)),
            parent_key=parents[0] if parents else None,
            blocked_by=distinct([*linked(row, "blocked_by"), *blockers.get(row.get("key"), ())]),
            project=row.get("project") or None,
        )
        # Ranks sort as text, and "~" comes after them all.
        ranked.append((row.get("rank") or "~", record))
    if unfinished:
        counts = listed(f'{n} in "{shortened(word)}"' for word, n in unfinished.items())
        sheet.notes.append(
            "Some issues have a resolution but an unfinished status, and were not read as done: "
            f"{counts}. If they are, map that status to done in statusMap."
        )
    if unknown := sorted(word for word in finished if folded(word) not in REASONS):
        sheet.notes.append(f"Counted as done the issues resolved as {listed(unknown, 'or')}.")
    if orphans:
        sheet.notes.append(
            f"The parent of {orphans} of the issues is named only by an id that is not in the "
            "file. To link them, export the parents too."
        )
    return sheet.export(
        [record for _, record in sorted(ranked, key=itemgetter(0))],
        list(map(SprintRef, sprints)),
        status=bool(has & {"status", "category", "resolution", "resolved"}),
        archived=bool(has & {"status", "resolution"}),
        parent_key="parent_key" in has and not orphans,
        blocked_by=bool(has & {"blocked_by", "blocks"}),
    )
