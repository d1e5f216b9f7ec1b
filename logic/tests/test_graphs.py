"""networkx and GraphML."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from logic import KripkeModel, LogicError
from logic.formats.graphml import graphml_chunks, model_from_graphml
from logic.tests.strategies import models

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
