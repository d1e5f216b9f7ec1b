"""Pictures of trees and of experiments."""
