"""The transr service: embeddings of the nodes of rose trees and of the relations between them."""
