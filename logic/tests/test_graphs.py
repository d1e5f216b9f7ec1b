"""networkx and GraphML."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from logic import KripkeModel, LogicError
from logic.formats.aut import model_from_aut
from logic.formats.graphml import graphml_chunks, model_from_graphml
from logic.tests.strategies import models

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


def symmetric(model):
    converse = [(b, a, *relation) for a, b, *relation in model.edges]
    return KripkeModel(model.worlds, [*model.edges, *converse], model.initial)


@pytest.mark.parametrize("kind", CLASSES)
@given(models())
def test_a_round_trip_through_each_class_is_exact_or_refused(kind, given_model):
    for model in (given_model, symmetric(given_model)):
        fits = kind().is_directed() or model == symmetric(model)
        fits &= kind().is_multigraph() or len({e[:2] for e in model.edges}) == len(model.edges)
        if fits:
            graph = model.to_networkx(create_using=kind)
            assert type(graph) is kind
            assert KripkeModel.from_networkx(graph) == model
        else:
            with pytest.raises(LogicError, match="cannot hold"):
                model.to_networkx(create_using=kind)


@pytest.mark.parametrize("kind", CLASSES)
def test_a_users_graph_directly_and_through_networkxs_graphml(kind):
    graph = kind(initial="b")
    graph.add_node("a", letters="p, q", r=True, s=False, weight=1)
    graph.add_edge("a", "b", relation="R", weight=2.5)
    graph.add_edge("b", "b")
    model = KripkeModel({"a": ["p", "q", "r"], "b": []}, [("a", "b", "R"), ("b", "b")], "b")
    expected = model if graph.is_directed() else symmetric(model)
    assert KripkeModel.from_networkx(graph) == expected
    assert model_from_graphml("\n".join(nx.generate_graphml(graph))) == expected


@given(models())
def test_networkx_reads_our_graphml(model):
    assert KripkeModel.from_networkx(nx.parse_graphml("".join(graphml_chunks(model)))) == model


def test_other_attributes_and_any_names():
    graph = nx.DiGraph([(7, (1, 2), {"bond": "double"})])
    graph.add_node(7, atom="C", ring=np.True_)
    model = KripkeModel.from_networkx(graph, initial=7, letters="atom", relation="bond")
    assert model == KripkeModel({7: ["C", "ring"], (1, 2): []}, [(7, (1, 2), "double")], 7)
    assert dict(model.to_networkx().nodes(data="letters")) == {7: {"C", "ring"}, (1, 2): set()}


def graph_with(**attributes):
    graph = nx.path_graph(2)
    graph.add_node(0, **attributes)
    return graph


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ({0: [1]}, {}, "expected a networkx graph"),
        (nx.Graph(), {}, "at least one world"),
        (graph_with(), {}, "pass initial="),
        (graph_with(), {"initial": 2}, "no world 2"),
        (graph_with(letters=3), {"initial": 0}, "the letters of 0"),
        (graph_with(letters="['p']"), {"initial": 0}, "the letters of 0"),
        (graph_with(letters={"p": False}), {"initial": 0}, "the letters of 0"),
        (graph_with(atom="C"), {"initial": 0, "letters": "atoms"}, "did you mean 'atom'"),
        (graph_with(), {"initial": 0, "relation": "bond"}, "no edge has the attribute 'bond'"),
    ],
)
def test_faulty_graphs(graph, options, message):
    with pytest.raises(LogicError, match=message):
        KripkeModel.from_networkx(graph, **options)


def test_what_networkx_cannot_take():
    with pytest.raises(LogicError, match="no node None"):
        KripkeModel({None: []}, [], None).to_networkx()
    with pytest.raises(LogicError, match="a graph class"):
        KripkeModel({0: []}, [], 0).to_networkx(create_using=nx.Graph())


DRAWN = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:an-editor">
<key id="d0" for="node" attr.name="p" attr.type="boolean"><default>true</default></key>
<key id="d1" for="node" attr.name="initial" attr.type="boolean"/>
<key id="d2" for="edge" attr.name="Relation" attr.type="string"><default>R</default></key>
<key id="d3" for="node" yfiles.type="nodegraphics"/>
<graph edgedefault="directed">
<edge source="one" target="two" directed="false"/>
<node id="one"><data key="d0"> False </data><data key="d3"><y:a><y:node/></y:a></data></node>
<node id="two"><data key="d1">1</data></node>
<edge source="two" target="two"><data key="d2"/></edge>
</graph></graphml>"""


def test_graphml_from_an_editor_with_defaults_and_mixed_edges():
    edges = [("one", "two", "R"), ("two", "one", "R"), ("two", "two")]
    assert model_from_graphml(DRAWN) == KripkeModel({"one": [], "two": ["p"]}, edges, "two")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('source="one"', 'source="One"', "line 7: there is no world 'One'; did you mean 'one'"),
        ('id="two"', 'id="one"', "line 9: the node 'one' is repeated"),
        ('id="d3"', 'id="d0"', "line 5: the key 'd0' is repeated"),
        ('key="d1"', 'key="d11"', "line 9: no <key> has the id 'd11'; did you mean 'd1'"),
        (">1<", ">yes<", "'initial' must be true or false"),
        (">1<", ">0<", "does not say which world is initial"),
        ('<data key="d0"> False', '<data key="d1">true', "both 'one' and 'two' are marked"),
        ('<data key="d2"/>', '<data key="d2"/>' * 2, "'relation' is given twice"),
        ('<edge source="one"', '<egde source="one"', "did you mean 'edge'"),
        ('<edge source="one"', '<hyperedge source="one"', "a hyperedge"),
        ('<edge source="one"', "<edge", "lacks the attribute 'source'"),
        ('<node id="two"', '<node id="two" q="true"', "unknown attribute 'q'; give it in a <data>"),
        ('directed="false"', 'direct="false"', "did you mean 'directed'"),
        ('directed="false"', 'directed="no"', "must be true or false"),
        (' edgedefault="directed"', "", "needs edgedefault"),
        ('<node id="two">', '<node id="two"><graph/>', "a graph inside a graph"),
        ("</graph>", "</graph><graph/>", "there are 2"),
        ("</graph>", "", "line 11, column 3: not valid XML: mismatched tag"),
        ("<graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml', "declares XML entities"),
        (DRAWN, "<svg/>", "not GraphML"),
    ],
)
def test_faulty_graphml(old, new, message):
    with pytest.raises(LogicError, match=message):
        model_from_graphml(DRAWN.replace(old, new))


def test_networkx_and_we_read_one_file_alike():
    text = DRAWN.replace(' directed="false"', "")
    expected = KripkeModel({"one": [], "two": ["p"]}, [("one", "two", "R"), ("two", "two")], "two")
    text = text.replace(" False ", "False").replace('<data key="d2"/>', '<data key="d2"> </data>')
    assert KripkeModel.from_networkx(nx.parse_graphml(text)) == model_from_graphml(text) == expected


def test_the_mark_of_the_initial_world_is_no_letter():
    graph, plain = graph_with(initial=True), KripkeModel.from_networkx(graph_with(), initial=0)
    assert KripkeModel.from_networkx(graph, initial=0) == plain
    assert KripkeModel.from_networkx(graph, initial=1).worlds == plain.worlds
    graph.graph["initial"] = 0
    assert KripkeModel.from_networkx(graph) == plain
    text = "\n".join(nx.generate_graphml(graph))
    assert KripkeModel.from_networkx(nx.parse_graphml(text)) == model_from_graphml(text)
    assert not model_from_graphml(text).letters


def test_a_letter_may_be_named_initial():
    text = "".join(graphml_chunks(model := KripkeModel({"a": ["initial"], "b": []}, [], "a")))
    assert KripkeModel.from_networkx(nx.parse_graphml(text)) == model_from_graphml(text) == model


@pytest.mark.parametrize(
    "stored",
    [
        lambda graph: nx.parse_graphml("\n".join(nx.generate_graphml(graph))),
        lambda graph: nx.parse_gml(nx.generate_gml(graph)),
        lambda graph: nx.adjacency_graph(json.loads(json.dumps(nx.adjacency_data(graph)))),
    ],
)
def test_networkx_can_write_a_plain_graph(stored):
    worlds = {7: ["p", "größe"], (1, 2): ["min[V1] >= 3", 'a"b'], "w": [], "x": ["()"]}
    model = KripkeModel(worlds, [(7, (1, 2), "R"), (7, (1, 2)), ("w", "w", "a b")], (1, 2))
    graph = stored(model.to_networkx(plain=True))
    assert KripkeModel.from_networkx(graph) == KripkeModel.from_dict(model.to_dict())


@pytest.mark.parametrize(
    ("key", "inside", "message"),
    [
        ('attr.name="Edge Label"', "coin", r"edges' 'Edge Label' is not read \(line 11 has 'coin'"),
        ('attr.name="color"', "red", "edges' 'color' is not read"),
        ('attr.name="action" attr.type="int"', "3", "edges' 'action' is not read"),
        ('attr.name="silent" attr.type="boolean"', "true", "edges' 'silent' is not read"),
        ("", "<y:ArcEdge><y:EdgeLabel>tea<y:LabelModel/></y:EdgeLabel></y:ArcEdge>", "has 'tea'"),
        ("", '<y:Line><y:Arrows source="standard" target="none"/></y:Line>', "arrowheads"),
    ],
)
def test_what_an_editor_shows_is_read_or_named(key, inside, message):
    text = DRAWN.replace("<graph ", f'<key id="e" for="edge" {key}/>\n<graph ')
    with pytest.warns(UserWarning, match=message):
        model_from_graphml(text.replace('<data key="d2"/>', f'<data key="e">{inside}</data>'))


def test_a_label_is_named_only_if_it_says_more_than_the_id():
    model_from_graphml(DRAWN.replace("<y:node/>", "<y:NodeLabel>one</y:NodeLabel>"))
    KripkeModel.from_networkx(graph_with(label="0"), initial=0)
    with pytest.warns(UserWarning, match="nodes' 'label' is not read"):
        model_from_graphml(DRAWN.replace("<y:node/>", "<y:NodeLabel>p, q</y:NodeLabel>"))
    with pytest.warns(UserWarning, match="pass letters='label'"):
        KripkeModel.from_networkx(graph_with(label="p"), initial=0)


def test_labels_that_mcrl2_would_merge_are_named():
    with pytest.warns(UserWarning, match=r"'a\|b' and 'b\|a' are two relations"):
        assert len(model_from_aut('des (0,2,2)\n(0,"a|b",1)\n(0,"b|a",1)').relations) == 2


def test_words_on_edges_that_have_no_relation_are_named():
    graph = nx.DiGraph([(0, 1, {"action": "coin", "weight": 2})])
    with pytest.warns(UserWarning, match="pass relation='action'"):
        KripkeModel.from_networkx(graph, initial=0)
